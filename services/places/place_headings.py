"""The headings that a place's fields go by, best first. Case, accents and punctuation do not count."""

_HEADINGS = {
    "id": """place_id location_id id_ta tripadvisor_id hotel_id restaurant_id attraction_id business_id
        listing_id poi_id identifier identificador identifiant kennung""",
    "name": """place_name hotel_name restaurant_name attraction_name business_name location_name poi_name
        nombre nom bezeichnung nome title titulo titre titel place hotel restaurant attraction""",
    "type": """place_type kind tipo typ art category.name category categoria categorie kategorie
        property_type accommodation_type types categories""",
    "city": """town city_name locality address.city address_obj.city address.address_locality location.city
        ciudad localidad municipio ville commune localite stadt ort citta cidade""",
    "country": """country_code country_name country_iso address.country address_obj.country
        address.address_country address.address_country.name location.country pais pays land paese""",
    "description": "about summary overview desc descripcion beschreibung descrizione descricao",
    "rating": """average_rating avg_rating overall_rating bubble_rating review_rating
        aggregate_rating.rating_value rating_value total_score calificacion valoracion puntuacion
        note_moyenne bewertung valutazione""",
    "ranking": """rank ranking_position ranking_data.ranking ranking_string ranking_data.ranking_string
        posicion puesto classement rang platzierung""",
    "ranking_out_of": "rank_out_of ranking_denominator ranking_data.ranking_out_of out_of",
    "review_count": """reviews_count num_reviews n_reviews number_of_reviews no_of_reviews total_reviews
        total_reviews_count aggregate_rating.review_count aggregate_rating.rating_count rating_count
        user_ratings_total n_opiniones num_opiniones numero_de_opiniones numero_de_resenas nombre_d'avis
        nb_avis anzahl_bewertungen anzahl_der_bewertungen reviews opiniones resenas avis bewertungen""",
    "latitude": """lat geo.latitude location.latitude location.lat coordinates.latitude coordinates.lat
        geometry.location.lat latitud breitengrad latitudine""",
    "longitude": """lon lng long geo.longitude location.longitude location.lng location.lon
        coordinates.longitude coordinates.lng coordinates.lon geometry.location.lng longitud längengrad
        laengengrad longitudine""",
}
HEADINGS = {field: headings.split() for field, headings in _HEADINGS.items()}
